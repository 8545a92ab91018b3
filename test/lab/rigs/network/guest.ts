// Runs inside a node, and does there what a test asks of it over HTTP. Its argument is an address or a socket's path.
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";

export type GuestRequest = { verb: "run"; script: string };

const shell = async (script: string) => (await promisify(execFile)("sh", ["-ec", script])).stdout;

const answer = (request: GuestRequest): Promise<unknown> => shell(request.script);

const [, , place = ""] = process.argv;
createServer((request, response) => {
  void json(request)
    .then((body) => answer(body as GuestRequest))
    .then(
      (value) => ({ value }),
      (error: Error) => ({ error: error.message }),
    )
    .then((result) => response.end(JSON.stringify(result)));
}).listen(place.startsWith("/") ? { path: place } : { host: place, port: 80 }, () => console.log("listening"));
