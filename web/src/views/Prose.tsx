// Draws Markdown's tokens as elements. No HTML is ever parsed, so markup in a lesson stays text.

import type { MarkedToken, Token } from "marked";
import type { ComponentChildren } from "preact";

const WRAPPERS = {
  paragraph: "p",
  heading: "h3",
  blockquote: "blockquote",
  strong: "strong",
  em: "em",
  del: "del",
} as const;

export function Prose({ tokens }: { tokens: Token[] }) {
  return <>{(tokens as MarkedToken[]).map(draw)}</>;
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
    case "heading":
    case "blockquote":
    case "strong":
    case "em":
    case "del": {
      const Wrapper = WRAPPERS[token.type];
      return (
        <Wrapper>
          <Prose tokens={token.tokens} />
        </Wrapper>
      );
    }
    case "list": {
      const items = token.items.map((item, index) => (
        <li key={index}>
          <Prose tokens={item.tokens} />
        </li>
      ));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "link":
      if (!/^https?:\/\//i.test(token.href)) return token.raw;
      return (
        <a href={token.href} target="_blank" rel="noreferrer">
          <Prose tokens={token.tokens} />
        </a>
      );
    case "text":
      return token.tokens ? <Prose tokens={token.tokens} /> : token.text;
    case "escape":
      return token.text;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "table":
      return <pre>{token.raw}</pre>;
    case "br":
      return <br />;
    case "def":
    case "space":
      return null;
    default:
      return token.raw;
  }
}
