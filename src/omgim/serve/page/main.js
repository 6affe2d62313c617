import { find } from "./common.js";
import { showReview, startReview } from "./review.js";
import { showTry, startTry } from "./try.js";

const [hasProject, hasModel] = await Promise.all([startReview(), startTry()]);

function show() {
  const chosen = hasProject && !(hasModel && location.hash === "#try") ? "review" : "try";
  for (const view of ["review", "try"]) {
    find(`#${view}-view`).hidden = view !== chosen;
    find(`a[href="#${view}"]`).ariaCurrent = view === chosen ? "page" : null;
  }
  chosen === "try" ? showTry() : showReview();
}

find('a[href="#review"]').hidden = !hasProject;
find('a[href="#try"]').hidden = !hasModel;
addEventListener("hashchange", show);
show();
