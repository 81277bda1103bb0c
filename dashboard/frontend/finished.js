// The last element of every page.
export default ({ data }) => {
  dispatchEvent(new CustomEvent("boxscore:finished", { detail: data }));
};
