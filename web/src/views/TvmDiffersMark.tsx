export const TVM_DIFFERS = "≠ TVM";

/** For notes of which one says that TVM gives another result. */
export function TvmDiffersMark() {
  return (
    <small class="tvm-differs-mark" title="TVM differs here; a note says how">
      {TVM_DIFFERS}
    </small>
  );
}
