import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

test.for([
  ["http://a.test", "", "plain"],
  ["https://a.test", "b.test", "secure"],
  ["https://a.test", "*", undefined],
  ["https://x.a.test", "b.test, .A.test", undefined],
  ["https://xa.test", "a.test", "secure"],
  ["https://a.test:8443", "a.test:8443", undefined],
  ["https://a.test", "a.test:8443", "secure"],
  ["https://10.1.2.3", "10.0.0.0/8", undefined],
  ["https://11.1.2.3", "10.0.0.0/8,2.3,11.0.0.0/99", "secure"],
  ["https://[2001:db8::1]", "2001:db8::/32", undefined],
])("%s with noProxy %j goes through %s", ([url, noProxy, proxy]) => {
  expect(proxyFor(new URL(url), { httpProxy: "http://plain", httpsProxy: "http://secure", noProxy })?.hostname).toBe(
    proxy,
  );
});
