import { useState } from "preact/hooks";
import type { AttentionCard, Overview } from "../messages.ts";
import { cardId, NodeLink, nodeHref, Rest, Time } from "./parts.tsx";

/** The rest are a click away, so that a bad day does not push the map off the screen. */
const SHOWN = 8;
const COPIED_MS = 2000;

export function Attention({ overview }: { overview: Overview }) {
  const { attention, forbidden, leaderDoubt, rollouts, budgets } = overview;
  const cards = new Set([...rollouts, ...budgets.map(({ name }) => ({ kind: "MaintenanceBudget", name }))].map(cardId));
  const items = attention.first.map((item) => (
    <Item key={item.key} item={item} hasCard={cards.has(cardId(item.subject))} />
  ));
  const more = attention.count - SHOWN;
  return (
    <section class={`panel attention${attention.count > 0 ? " is-blocked" : ""}`} aria-label="Needs a person">
      <h2 tabIndex={-1}>
        {attention.count > 0
          ? `Needs a person (${attention.count})`
          : forbidden.length > 0
            ? "You may not see enough to know what needs a person"
            : "Nothing needs a person"}
      </h2>
      {leaderDoubt && <p class="quiet">{`Whether the operator is at work is unknown: ${leaderDoubt}.`}</p>}
      {items.length > 0 && <ul>{items.slice(0, SHOWN)}</ul>}
      {more > 0 && (
        <details>
          <summary>{`and ${more} more ${more === 1 ? "cause" : "causes"}`}</summary>
          <ul>{items.slice(SHOWN)}</ul>
          <Rest of={attention} see="slipway status -o wide" />
        </details>
      )}
    </section>
  );
}

function Item({ item, hasCard }: { item: AttentionCard; hasCard: boolean }) {
  const { subject, node, message, since, advice, command, nodes } = item;
  // A cause with no page or card of its own is explained on the page of any node that waits for it.
  const explainedOn = node ?? (hasCard ? undefined : nodes.first[0]);
  const href = explainedOn ? nodeHref(explainedOn) : hasCard ? `#${cardId(subject)}` : undefined;
  const others = nodes.first.filter((name) => name !== node);
  const title = node ?? `${subject.kind} ${subject.name}`;
  // Most messages name their subject, and then that is the link.
  const at = message.indexOf(title);
  const [before, after] = at < 0 ? ["", `: ${message}`] : [message.slice(0, at), message.slice(at + title.length)];
  return (
    <li>
      <div>
        <p>
          {before}
          <b>{href ? <a href={href}>{title}</a> : title}</b>
          {after}{" "}
          {since && (
            <small>
              since <Time at={since} />
            </small>
          )}
        </p>
        {others.length > 0 && (
          <p class="nodes">
            <span class="quiet">{node ? "Also affects" : "Affects"}</span>
            {others.map((name) => (
              <NodeLink key={name} name={name} />
            ))}
            <Rest of={nodes} />
          </p>
        )}
      </div>
      <div>
        <p class="quiet">{command ? `${advice}:` : advice}</p>
        {command && <Command text={command} />}
      </div>
    </li>
  );
}

function Command({ text }: { text: string }) {
  const [label, setLabel] = useState("Copy");
  const copy = async () => {
    setLabel(
      await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Not allowed",
      ),
    );
    setTimeout(() => setLabel("Copy"), COPIED_MS);
  };
  return (
    <p class="command">
      <code>{text.split(/( )/).map((word, at) => (word === " " ? word : <span key={at}>{word}</span>))}</code>
      <button type="button" onClick={() => void copy()}>
        {label}
      </button>
    </p>
  );
}
