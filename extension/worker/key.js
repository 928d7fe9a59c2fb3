// This install's key. Its private half cannot be read, even by us: it can only sign.

/** @type {Promise<CryptoKeyPair> | undefined} */
let pair;

export async function publicKey() {
  return hex(await crypto.subtle.exportKey("raw", (await keys()).publicKey));
}

/** The value of `Authorization`. @param {string} method @param {string} target @param {string} body */
export async function authorization(method, target, body) {
  const time = Math.floor(Date.now() / 1000);
  const nonce = hex(crypto.getRandomValues(new Uint8Array(16)).buffer);
  const message = new TextEncoder().encode([time, nonce, method, target, body].join("\n"));
  const signature = await crypto.subtle.sign("Ed25519", (await keys()).privateKey, message);
  return `Signed ${await publicKey()}.${time}.${nonce}.${hex(signature)}`;
}

function keys() {
  pair ??= loadOrMake();
  return pair;
}

/** Only IndexedDB can keep a key that cannot be exported. @returns {Promise<CryptoKeyPair>} */
async function loadOrMake() {
  const opening = indexedDB.open("install");
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  const database = await resultOf(opening);
  const shelf = () => database.transaction("keys", "readwrite").objectStore("keys");
  const kept = await resultOf(shelf().get("pair"));
  if (kept) return kept;
  const made = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  await resultOf(shelf().add(made, "pair"));
  return made;
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {ArrayBuffer} bytes */
function hex(bytes) {
  return Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
