// Files that are dropped or chosen come back translated, one after another. Each has a row of its own.

import { call, formOf, pairOf } from "./api.js";
import { $, counted, element, note } from "./dom.js";
import { inPlainWords, parseWarnings } from "./warnings.js";

const LONGEST_SECONDS = 3600;
let queue = Promise.resolve();

export function acceptFiles({ supportedFilesFormat: endings, formats, fileLimit }, currentModel) {
  const take = (files) => {
    if (!$("drop").hidden) for (const file of files) enqueue(file, currentModel(), fileLimit);
  };
  $("formats").textContent = `${formats.join(", ")}. Up to ${fileLimit / 1e6} MB each.`;
  $("file").accept = endings.join(",");
  $("file").onchange = () => {
    take([...$("file").files]);
    $("file").value = "";
  };
  $("choose").onclick = () => $("file").click();
  // The whole page takes a drop. Otherwise a browser would leave it, to show a file that misses the box.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      $("drop").classList.toggle("over", kind === "dragover");
      if (kind === "drop") take(event.dataTransfer.files);
    });
  }
}

function enqueue(file, model, limit, row = $("files").appendChild(element("li"))) {
  const controller = new AbortController();
  const name = () => element("bdi", {}, file.name);
  const cancel = () => {
    controller.abort();
    row.remove();
  };
  const status = element("p", {}, name(), " waits for its turn.");
  row.replaceChildren(status, element("button", { onclick: cancel }, "Cancel"));
  row.scrollIntoView({ block: "nearest" });
  queue = queue.then(async () => {
    try {
      if (file.size >= limit) throw new Error(`${file.name} is larger than ${limit / 1e6} MB.`);
      status.replaceChildren("Translating ", name(), "… A long file takes minutes.");
      row.replaceChildren(...(await translated(file, model, controller)));
    } catch (error) {
      const again = element("button", { onclick: () => enqueue(file, model, limit, row) }, "Try again");
      const named = error.message.includes(file.name) ? [] : [name(), ": "];
      row.replaceChildren(element("p", { className: "problem" }, ...named, error.message), error.isTemporary ? again : "");
    }
  });
}

async function translated(file, model, controller) {
  const how = { seconds: LONGEST_SECONDS, controller };
  // The server gives a file once, so the page holds it.
  const link = async (url, download, className, ...words) => {
    const blob = await call(`download_file/${url.split("/").pop()}`, undefined, { ...how, asBlob: true });
    return element("a", { className, download, href: URL.createObjectURL(blob) }, ...words);
  };
  const { translatedFileUrl, report } = await call("translate_file", formOf({ ...pairOf(model), file }), how);
  const result = await link(translatedFileUrl, report.name, "button primary", "Download ", element("bdi", {}, report.name));
  const table = report.draftsFile && (await link(report.draftsFile.url, report.draftsFile.name, "", "Both texts side by side, for a reviewer"));
  return [result, ...described(report), table ?? ""];
}

function described({ name, approved, drafts, left, kept, warnings }) {
  const counts = [
    drafts && `${counted(drafts, "machine translation")} to review`,
    approved && `${approved.toLocaleString("en")} from the translation memory`,
    left && `${left.toLocaleString("en")} left untranslated`,
  ].filter(Boolean);
  const rules = Object.entries(kept).filter(([, count]) => count).map(([rule, count]) => `${rule} (${count})`);
  const item = ([line, words]) => {
    const plain = parseWarnings(words.replace(/\.$/, "")).flatMap((warning) => [...inPlainWords(warning), " "]);
    return element("li", {}, line ? `${name.endsWith(".docx") ? "Paragraph" : "Line"} ${line}: ` : "", ...plain);
  };
  const title = element("summary", {}, `${counted(warnings.length, "place")} to check`);
  return [
    element("p", {}, counts.length ? `${counts.join(", ")}.` : "It had nothing left to translate."),
    rules.length ? note(`Kept as they are: ${rules.join(", ")}.`) : "",
    warnings.length ? element("details", {}, title, element("ul", {}, ...warnings.map(item))) : "",
  ];
}
