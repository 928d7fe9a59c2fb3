// Choosing a size changes the address and the price without loading a page, as real shops do.
const picker = document.querySelector("#variant");
const part = (name) => document.querySelector(`.details .${name}`);

function show() {
  const { price, stock, gtin } = picker.selectedOptions[0].dataset;
  document.querySelector(".details").dataset.sku = part("sku").textContent = picker.value;
  part("gtin").textContent = gtin;
  part("price").textContent = price;
  part("stock").dataset.stock = stock;
  part("stock").textContent = stock === "0" ? "Sold out" : "In stock";
  part("was")?.remove();
}

picker.addEventListener("change", () => {
  history.pushState(null, "", `?variant=${picker.value}`);
  show();
});
addEventListener("popstate", () => {
  picker.value = new URLSearchParams(location.search).get("variant") ?? picker.options[0].value;
  show();
});
