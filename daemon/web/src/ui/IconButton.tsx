import type { LucideIcon } from "lucide-react";

interface Props {
  icon: LucideIcon;
  label: string;
  keys?: string;
  disabled?: boolean;
  "aria-expanded"?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, label, keys, ...rest }: Props) {
  return (
    <button type="button" className="icon" aria-label={label} title={keys ? `${label} (${keys})` : label} {...rest}>
      <Icon />
    </button>
  );
}
