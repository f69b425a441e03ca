import { FolderOpen } from "lucide-preact";
import { useRef } from "preact/hooks";

interface Props {
  label: string;
  class: string;
  accept?: string;
  onOpen: (file: File) => void;
}

export function OpenFileButton({ label, class: className, accept, onOpen }: Props) {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class={className} onClick={() => chooser.current?.click()}>
        <FolderOpen size={15} />
        {label}
      </button>
      <input
        type="file"
        accept={accept}
        hidden
        ref={chooser}
        onChange={({ currentTarget }) => {
          const file = currentTarget.files?.[0];
          if (file) onOpen(file);
          // Otherwise choosing the same file again would not count as a change.
          currentTarget.value = "";
        }}
      />
    </>
  );
}
