/** 100 cuts and 100 alterations of a fragment, spread over its whole length. */
export function damagedFragments(fragment: string): string[] {
  const places = Array.from({ length: 100 }, (_, i) =>
    Math.round((i * (fragment.length - 2)) / 99),
  );
  const cut = places.map((place) => fragment.slice(0, place + 1));
  const altered = places.map((place, index) => {
    const [head, letter, tail] = [
      fragment.slice(0, place),
      fragment[place],
      fragment.slice(place + 1),
    ];
    const changes = [letter === "a" ? "b" : "a", "", `${letter}A`, `${letter}%20`];
    return head + changes[index % changes.length] + tail;
  });
  return [...cut, ...altered];
}
