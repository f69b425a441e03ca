import { useState } from "preact/hooks";
import type { Storage, StoredTensor } from "../../../../wasm/src/views.ts";
import { isSelected } from "../../lineage/selection.ts";
import { type Result, selectOrigins, store } from "../../state/store.ts";
import { bytesText, counted } from "../wording.ts";

const MOST_STORAGES = 100;
const MOST_TENSORS = 200;

const labelOf = ({ name, type, bytes, first, last }: StoredTensor) =>
  `${name}: ${type}, ${bytesText(bytes)}, bindings ${first + 1} to ${last + 1}`;

/** A row for each storage, and in it a bar for the lifetime of each of its tensors. */
export function StorageChart({ storages, result }: { storages: Storage[]; result: Result }) {
  if (storages.length === 0) {
    return (
      <p class="view-note">
        No memory is planned here. After StaticPlanBlockMemory, this shows each storage and the
        lifetimes of its tensors.
      </p>
    );
  }
  const shown = storages
    .slice(0, MOST_STORAGES)
    .map((storage) => ({ ...storage, tensors: storage.tensors.slice(0, MOST_TENSORS) }));
  const tensorCount = (list: Storage[]) =>
    list.reduce((sum, { tensors }) => sum + tensors.length, 0);
  const isCut = shown.length < storages.length || tensorCount(shown) < tensorCount(storages);
  const describe = (list: Storage[]) =>
    `${counted(tensorCount(list), "tensor")} in ${counted(list.length, "storage")}`;
  const functions = [...new Set(shown.map((storage) => storage.function))];
  return (
    <div class="storages scrolls">
      {functions.map((name) => (
        <FunctionRows
          key={name}
          name={name}
          storages={shown.filter((storage) => storage.function === name)}
          result={result}
        />
      ))}
      <p class="view-note">
        {describe(storages)}
        {isCut && `, of which ${describe(shown)} are drawn`}. A bar lasts from a tensor's allocation
        to its last use, and is filled as far as the tensor fills its storage.
      </p>
    </div>
  );
}

function FunctionRows({
  name,
  storages,
  result,
}: {
  name: string;
  storages: Storage[];
  result: Result;
}) {
  const selection = store.selection.value;
  const all = storages.flatMap(({ tensors }) => tensors);
  const [pointed, setPointed] = useState<StoredTensor | null>(null);
  const named =
    all.find((tensor) => tensor === pointed) ??
    all.find(({ origins }) => isSelected(origins, selection));
  const start = all.reduce((least, { first }) => Math.min(least, first), all[0]?.first ?? 0);
  const end = all.reduce((most, { last }) => Math.max(most, last), start) + 1;
  const percent = (bindings: number) => `${(100 * bindings) / (end - start)}%`;

  const bar = (tensor: StoredTensor, { bytes }: Storage) => {
    const { first, last, origins } = tensor;
    const isLit = isSelected(origins, selection);
    const share = bytes && tensor.bytes !== null ? tensor.bytes / bytes : 1;
    return (
      <button
        key={first}
        type="button"
        aria-label={labelOf(tensor)}
        aria-pressed={isLit}
        style={{ left: percent(first - start), width: percent(last - first + 1), "--share": share }}
        onClick={() => selectOrigins(result, isLit ? [] : origins)}
        onPointerEnter={() => setPointed(tensor)}
        onPointerLeave={() => setPointed(null)}
        onFocus={() => setPointed(tensor)}
        onBlur={() => setPointed(null)}
      />
    );
  };
  return (
    <table aria-label={`Storages of ${name}`}>
      <caption>{named ? labelOf(named) : "Point at a bar to see its tensor."}</caption>
      <thead>
        <tr>
          <th scope="col">{name}</th>
          <th scope="col">Size</th>
          <th scope="col">
            Bindings {start + 1} to {end} →
          </th>
        </tr>
      </thead>
      <tbody>
        {storages.map((storage, index) => (
          <tr key={index}>
            <th scope="row">{storage.name}</th>
            <td>{bytesText(storage.bytes)}</td>
            <td class="lifetimes">{storage.tensors.map((tensor) => bar(tensor, storage))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
