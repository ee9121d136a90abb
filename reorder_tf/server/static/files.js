// A file that is dropped or chosen comes back translated.

import { call, pairOf, request } from "./api.js";
import { $, counted, element } from "./dom.js";
import { inPlainWords, parseWarnings } from "./warnings.js";

export function acceptFiles({ supportedFilesFormat: endings, fileLimit }, currentModel) {
  const limit = `${fileLimit / 1e6} MB`;
  const show = (...nodes) => $("file-result").replaceChildren(...nodes);
  let isBusy = false;
  const addresses = [];

  /** The server gives a file once, so the page holds it. */
  async function link(url, download, className, ...words) {
    const href = URL.createObjectURL(await (await request(`download_file/${url.split("/").pop()}`)).blob());
    addresses.push(href);
    return element("a", { className, href, download }, ...words);
  }

  async function send(files) {
    if (isBusy || !files.length) return;
    const [file] = files;
    try {
      isBusy = true;
      if (files.length > 1) throw new Error("Please send one file at a time.");
      if (file.size >= fileLimit) throw new Error(`${file.name} is larger than ${limit}.`);
      show(element("p", {}, "Translating ", element("bdi", {}, file.name), "… A long file takes minutes."));
      const form = new FormData();
      for (const [name, value] of Object.entries({ ...pairOf(currentModel()), file })) form.append(name, value);
      const { translatedFileUrl, report } = await call("translate_file", form);
      for (const address of addresses.splice(0)) URL.revokeObjectURL(address);
      const result = await link(translatedFileUrl, report.name, "button primary", "Download ", element("bdi", {}, report.name));
      const table = report.draftsFile && (await link(report.draftsFile.url, report.draftsFile.name, "", "Both texts side by side, for a reviewer"));
      show(result, ...described(report), table ?? "");
    } catch (error) {
      show(element("p", { className: "problem" }, error.message.replace(/^file: Its/, "The file's")));
    } finally {
      isBusy = false;
      $("file").value = "";
      $("drop").scrollIntoView({ block: "nearest" });
    }
  }

  $("endings").textContent = `Word, web pages, Markdown, subtitles, PO, XLIFF and apps' strings, up to ${limit}`;
  $("file").accept = endings.join(",");
  $("file").onchange = () => send([...$("file").files]);
  $("choose").onclick = () => $("file").click();
  // Anywhere on the page: a browser would leave it to show a file that misses the mark.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      $("drop").classList.toggle("over", kind === "dragover");
      if (kind === "drop") send([...event.dataTransfer.files]);
    });
  }
}

function described({ name, approved, drafts, left, warnings }) {
  const counts = [
    drafts && `${counted(drafts, "machine translation")} to review`,
    approved && `${approved.toLocaleString("en")} from the translation memory`,
    left && `${left.toLocaleString("en")} left untranslated`,
  ].filter(Boolean);
  const summary = element("p", {}, counts.length ? `${counts.join(", ")}.` : "It had nothing left to translate.");
  const item = ([line, words]) => {
    const plain = parseWarnings(words.replace(/\.$/, "")).flatMap((warning) => [...inPlainWords(warning), " "]);
    return element("li", {}, line ? `${name.endsWith(".docx") ? "Paragraph" : "Line"} ${line}: ` : "", ...plain);
  };
  const title = element("summary", {}, `${counted(warnings.length, "place")} to check`);
  return warnings.length ? [summary, element("details", {}, title, element("ul", {}, ...warnings.map(item)))] : [summary];
}
