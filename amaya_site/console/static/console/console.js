// Every page works without this. It only guards against lost typing and silent failures.

document.addEventListener("DOMContentLoaded", () => {
  for (const form of document.querySelectorAll("form[data-warn-unsaved]")) {
    let isUnsaved = form.dataset.warnUnsaved === "now";
    form.addEventListener("input", () => (isUnsaved = true));
    form.addEventListener("submit", () => (isUnsaved = false));
    window.addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  }
});

// htmx leaves the page as it was when a request fails, which would look like the last success.
document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig, xhr } }) => {
  const { failed, loggedOut, report } = requestConfig.elt.dataset;
  const problem = isLoginPage(xhr) || xhr.status === 403 ? loggedOut : xhr.status !== 200 && failed;
  if (!problem) return;
  const notice = Object.assign(document.createElement("p"), { className: "am-notice am-red", role: "alert" });
  notice.textContent = problem;
  document.querySelector(report).replaceChildren(notice);
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (isLoginPage(detail.xhr)) detail.shouldSwap = false;
});

function isLoginPage(xhr) {
  return xhr.responseURL.includes("/admin/login/");
}

// A time's words fill its pickers as soon as they are read, and picking by hand clears them.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  const field = target.closest(".am-when");
  const reading = readingOf(field?.querySelector("[type=text]"));
  if (!reading) return;
  for (const picker of field.querySelectorAll(":scope > input")) picker.value = reading[picker.type];
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".am-when > input")) return;
  target.parentElement.querySelector("[type=text]").value = "";
  target.parentElement.querySelector(".am-reading").replaceChildren();
});

// "In an hour" would mean another time by now, so the pickers go alone.
document.addEventListener("formdata", ({ target, formData }) => {
  for (const words of target.querySelectorAll(".am-when [type=text]")) {
    if (readingOf(words)) formData.set(words.name, "");
  }
}, { capture: true });

function readingOf(words) {
  const reading = words?.parentElement.querySelector("[data-words]")?.dataset;
  return reading?.words === words?.value ? reading : undefined;
}

document.addEventListener("formset:added", ({ target }) => htmx.process(target));

// select2 hides the labelled <select>, and leaves what it draws in its place without a name.
document.addEventListener("DOMContentLoaded", () => window.django?.jQuery?.(nameSelect2Boxes));

function nameSelect2Boxes() {
  for (const select of document.querySelectorAll("select.select2-hidden-accessible")) {
    const name = select.labels[0]?.textContent.trim() ?? select.name;
    for (const part of select.nextElementSibling.querySelectorAll("[role=combobox], [role=textbox]")) {
      part.removeAttribute("aria-labelledby");
      part.setAttribute("aria-label", name);
    }
  }
}
