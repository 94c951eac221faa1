// As reports/formats/csv.py: a spreadsheet may also split at semicolons or tabs, so a formula can start after one too.
const BEFORE_FORMULA = /(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@-])|^(?=[\t\r])/g;
const csvCell = (value) => (typeof value === "string" ? `"${printable(value).replace(BEFORE_FORMULA, "'").replaceAll('"', '""')}"` : value ?? "");

const CSV_COLUMNS = {
  source_url: (row) => row.page.url,
  target_url: (row) => row.target.url,
  status_code: (row) => row.target.code,
  error: (row) => row.target.error,
  verdict: (row) => row.target.verdict,
  reason: (row) => row.target.reason,
  href: (row) => row.href,
  link_text: (row) => row.text,
  element: (row) => row.tag,
  line: (row) => row.line,
  count: (row) => row.count,
  final_url: (row) => row.target.finalUrl,
  suggestion: (row) => row.suggestion,
  source_file: (row) => row.file,
  source_line: (row) => row.fileLine,
  is_guess: (row) => (row.isGuess ? "True" : "False"),
  source_title: (row) => row.page.title,
  context: (row) => contextOf(row) || null,
  edit_url: (row) => (canTick(row) ? row.page.editUrl : null),
  ignored: (row) => row.target.note,
  status: (row) => row.target.status,
  note: (row) => row.target.note,
  ticked: (row) => (isTicked(row) ? "yes" : ""),
};

function downloadCsv(groups) {
  const columns = Object.values(CSV_COLUMNS);
  const lines = groups.flat().map((row) => columns.map((column) => csvCell(column(row))).join(","));
  // Without the byte order mark, Excel doesn't read the file as UTF-8.
  const file = new Blob(["\ufeff", [Object.keys(CSV_COLUMNS).join(","), ...lines, ""].join("\r\n")], { type: "text/csv" });
  const name = data.name.replace(/^https?:/, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${["links", ...name].join("-").slice(0, 100)}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Every row, with few elements: the list on the screen has only those that were opened.
function printed(groups, byPage) {
  const aboutTarget = (target) => joined(shortUrl(target.url), target.status, target.verdict, causeOf(target));
  const aboutPage = (page) => joined(page.title && pageName(page), shortUrl(page.url));
  const line = (row) => element("p", {}, canTick(row) && (isTicked(row) ? "☑ " : "☐ "), joined(
    !byPage && aboutPage(row.page),
    positionOf(row),
    labelOf(row),
    printable(contextOf(row)),
    byPage && aboutTarget(row.target),
    row.suggestion && `${advice(row.isGuess)} ${readable(row.replacement ?? row.suggestion)}`,
  ));
  return element("div", {}, groups.map((group) => element(
    "section", {}, element("h3", {}, byPage ? aboutPage(group[0].page) : aboutTarget(group[0].target)), group.map(line),
  )));
}
