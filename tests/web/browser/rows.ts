/** Such as "FuseOps changed", for rows of the rail. It runs in the page. */
export const titlesAndStates = (rows: Element[]) =>
  rows.map((row) =>
    `${row.querySelector(".row-title")?.textContent} ${row.getAttribute("aria-description") ?? ""}`.trim(),
  );
