// On the tracker's own page: says whether this browser is paired, and offers its public key to the form.

/** @param {HTMLElement} section */
async function showPairing(section) {
  const [key, account] = await Promise.all([ask("publicKey"), ask("account")]);
  section.querySelector("[name=key]")?.setAttribute("value", key);
  section.querySelector("[data-email]")?.replaceChildren(account?.email ?? "");
  section.dataset.pairing = account ? "paired" : "unpaired";
  if (account) await ask("catchUp");
}

for (const section of document.querySelectorAll("section")) {
  if (!section.dataset.pairing) continue;
  showPairing(section).catch((error) => {
    section.prepend(element("p", { className: "notice bad", role: "alert" }, sentenceOf(error)));
  });
}
