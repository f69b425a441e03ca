import { FolderOpen } from "lucide-preact";
import { useRef } from "preact/hooks";

interface Props {
  label: string;
  class: string;
  accept?: string;
  /** Whether several files, or a folder, can be chosen. */
  takes?: "files" | "folder";
  onOpen: (...files: [File, ...File[]]) => void;
}

export function OpenFileButton({ label, class: className, accept, takes, onOpen }: Props) {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <button
        type="button"
        class={className}
        aria-label={label}
        title={label}
        onClick={() => chooser.current?.click()}
      >
        <FolderOpen size={15} />
        <span>{label}</span>
      </button>
      <input
        type="file"
        accept={accept}
        multiple={takes === "files"}
        {...{ webkitdirectory: takes === "folder" }}
        hidden
        ref={chooser}
        onChange={({ currentTarget }) => {
          const [file, ...others] = currentTarget.files ?? [];
          if (file) onOpen(file, ...others);
          // Otherwise choosing the same file again would not count as a change.
          currentTarget.value = "";
        }}
      />
    </>
  );
}
