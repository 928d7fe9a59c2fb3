// Loads twelve more products whenever the line below the list comes into view.
const list = document.querySelector("#products");
const more = document.querySelector("#more");
let page = 0;

const observer = new IntersectionObserver(async (entries) => {
  if (!entries.at(-1).isIntersecting) return;
  observer.unobserve(more);
  const batch = await (await fetch(`/scroll/batch?page=${++page}`)).json();
  list.insertAdjacentHTML("beforeend", batch.html);
  list.dataset.done = batch.done;
  if (batch.done) more.textContent = "That is everything.";
  else observer.observe(more);
});
observer.observe(more);
