// Drafts in IndexedDB. Each of these rejects where the browser refuses.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { type Draft, place, type Save, type Summary } from "./draft.ts";

interface Schema extends DBSchema {
  drafts: { key: string; value: Summary };
  texts: { key: string; value: string };
}

const STORES = ["drafts", "texts"] as const;

/** Opening can wait for ever, and the page waits for it. */
const OPENING_MILLISECONDS = 5000;

let connection: Promise<IDBPDatabase<Schema>> | undefined;

function open(): Promise<IDBPDatabase<Schema>> {
  const forget = () => {
    connection = undefined;
  };
  const connect = async () => {
    const opening = openDB<Schema>("relax-playground", 1, {
      upgrade(database) {
        database.createObjectStore("drafts", { keyPath: "id" });
        database.createObjectStore("texts");
      },
      // A later release wants to upgrade it, or the user to clear it.
      blocking() {
        opening.then((database) => database.close());
        forget();
      },
      terminated: forget,
    });
    return opening;
  };
  connection ??= inTime(connect(), forget);
  return connection;
}

/** One that is late stays refused until it answers, so that only one caller waits in vain. */
function inTime<Value>(opening: Promise<Value>, tryAgain: () => void): Promise<Value> {
  return new Promise((resolve, reject) => {
    let isLate = false;
    setTimeout(() => {
      isLate = true;
      reject(new Error("IndexedDB does not answer"));
    }, OPENING_MILLISECONDS);
    opening.then(
      (value) => (isLate ? tryAgain() : resolve(value)),
      (error) => {
        tryAgain();
        reject(error);
      },
    );
  });
}

export const readSummaries = async () => (await open()).getAll("drafts");

export async function read(id: string): Promise<Draft | undefined> {
  const transaction = (await open()).transaction(STORES);
  const [summary, text] = await Promise.all([
    transaction.objectStore("drafts").get(id),
    transaction.objectStore("texts").get(id),
    transaction.done,
  ]);
  return summary && text !== undefined ? { ...summary, text } : undefined;
}

/** In one transaction, so that no other tab writes between the choice of a place and the write. */
export async function write(
  save: Save,
  durability: IDBTransactionDurability = "default",
): Promise<Summary> {
  const transaction = (await open()).transaction(STORES, "readwrite", { durability });
  const put = async () => {
    const drafts = transaction.objectStore("drafts");
    const stored = await drafts.getAll();
    const placed = place(save, stored);
    if (stored.includes(placed)) return placed;
    // The text first: where that throws, no summary stands for a text that is not there.
    const text = transaction.objectStore("texts").put(save.text, placed.id);
    await Promise.all([text, drafts.put(placed)]);
    return placed;
  };
  const [placed] = await Promise.all([put(), transaction.done]);
  return placed;
}

export async function rename(id: string, name: string) {
  const { store, done } = (await open()).transaction("drafts", "readwrite");
  const put = async () => {
    const summary = await store.get(id);
    if (!summary) throw new Error("there is no such draft");
    await store.put({ ...summary, name });
  };
  await Promise.all([put(), done]);
}

export async function remove(id: string) {
  const transaction = (await open()).transaction(STORES, "readwrite");
  await Promise.all([
    ...STORES.map((name) => transaction.objectStore(name).delete(id)),
    transaction.done,
  ]);
}
