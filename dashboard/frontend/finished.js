// The last element of every page.
export default ({ data }) => {
  window.boxscoreFinished = data;
  dispatchEvent(new CustomEvent("boxscore:finished", { detail: data }));
};
