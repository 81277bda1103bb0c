// The last element of every run.
export default ({ data }) => {
  window.boxscoreFinished = data;
  dispatchEvent(new CustomEvent("boxscore:finished", { detail: data }));
};
