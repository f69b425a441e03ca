// Draws Markdown's tokens as elements. No HTML is ever parsed, so markup in a lesson stays text.

import type { Token, Tokens } from "marked";
import type { ComponentChildren } from "preact";
import type { Lesson } from "../lessons/lesson.ts";
import type { ProseToken } from "../lessons/markdown.ts";
import { Formula } from "./Formula.tsx";

type Pictures = Lesson["pictures"];

const WRAPPERS = {
  paragraph: "p",
  heading: "h3",
  blockquote: "blockquote",
  strong: "strong",
  em: "em",
  del: "del",
} as const;

export function Prose({ tokens, pictures }: { tokens: Token[]; pictures: Pictures }) {
  return <>{(tokens as ProseToken[]).map((token) => draw(token, pictures))}</>;
}

function draw(token: ProseToken, pictures: Pictures): ComponentChildren {
  const inside = ({ tokens = [] }: { tokens?: Token[] }) => (
    <Prose tokens={tokens} pictures={pictures} />
  );
  switch (token.type) {
    case "paragraph":
    case "heading":
    case "blockquote":
    case "strong":
    case "em":
    case "del": {
      const Wrapper = WRAPPERS[token.type];
      return <Wrapper>{inside(token)}</Wrapper>;
    }
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{inside(item)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "link":
      if (!/^https?:\/\//i.test(token.href)) return token.raw;
      return (
        <a href={token.href} target="_blank" rel="noreferrer">
          {inside(token)}
        </a>
      );
    case "image": {
      const source = pictures.get(token.href);
      return source ? (
        <img src={source} alt={token.text} title={token.title ?? undefined} />
      ) : (
        token.raw
      );
    }
    case "table": {
      const row = (Cell: "th" | "td", cells: Tokens.TableCell[]) => (
        <tr>
          {cells.map((cell, index) => (
            <Cell key={index} style={{ textAlign: cell.align ?? "start" }}>
              {inside(cell)}
            </Cell>
          ))}
        </tr>
      );
      return (
        <table>
          <thead>{row("th", token.header)}</thead>
          <tbody>{token.rows.map((cells) => row("td", cells))}</tbody>
        </table>
      );
    }
    case "formula":
      return <Formula formula={token} />;
    case "text":
      return token.tokens ? inside(token) : token.text;
    case "escape":
      return token.text;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "def":
    case "space":
      return null;
    default:
      return token.raw;
  }
}
