// The counts, the filters' choices and the latest approvals, which come with every answer of the server.

import { count, element, find, flagName, pair } from "./common.js";

export const filters = () => Object.fromEntries(["search", "file", "flag"].map((name) => [name, find(`#${name}`).value]));
export const isFiltered = () => Object.values(filters()).some(Boolean);

export function showProgress({ left, total, matching, files, flags, approved }, tags) {
  find("#left").textContent = `${count(left)} of ${count(total)} left`;
  Object.assign(find("progress"), { max: total || 1, value: total - left });
  find("#matching").textContent = !left ? "Nothing is left to review." : isFiltered() ? `Matching: ${count(matching)}` : "";
  fill(find("#file"), "All files", files, String);
  fill(find("#flag"), "All flags", flags, flagName);
  const rows = approved.map(({ id, sources, texts }) => {
    const undo = element("button", { className: "undo", value: id }, "Undo");
    return element("li", { title: texts.join("\n") }, "Approved", pair(tags, sources.join(" / "), texts.join(" / ")), undo);
  });
  find("#approved").replaceChildren(...rows);
  find("#approved").scrollTop = 0;
}

function fill(select, all, counts, nameOf) {
  const chosen = select.value;
  const rows = chosen && !counts.some(([value]) => value === chosen) ? [[chosen, 0], ...counts] : counts;
  const options = rows.map(([value, number]) => new Option(`${nameOf(value)} (${count(number)})`, value));
  select.replaceChildren(new Option(all, ""), ...options);
  select.value = chosen;
}
