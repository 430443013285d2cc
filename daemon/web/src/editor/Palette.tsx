import { useId, useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Role } from "../api/shapes";
import { Dialog } from "../ui/Dialog";
import { TypeIcon } from "../ui/TypeIcon";

import { type Offer, offersOf } from "./offers";

const roles: Record<Role, string> = { source: "Read", combiner: "Combine", transform: "Change", sink: "Write" };

/** Lower is better, and -1 is no match. */
function rank({ name, help, spec: { role } }: Offer, search: string) {
  const everything = `${name} ${help} ${role} ${roles[role]}`.toLowerCase();
  const named = search.replaceAll(" ", "-");
  const tests = [name === named, name.startsWith(named), name.includes(named)];
  return [...tests, search.split(" ").every((word) => everything.includes(word))].indexOf(true);
}

export function Palette({
  after,
  onPick,
  onClose,
}: {
  after?: string;
  onPick: (offer: Offer) => void;
  onClose: () => void;
}) {
  const [search, setSearch] = useState("");
  const [active, setActive] = useState(0);
  const id = useId();
  const [wanted, order] = [search.trim().toLowerCase(), Object.keys(roles)];
  const found = offersOf(useCatalog().types)
    .filter((offer) => rank(offer, wanted) >= 0)
    .sort((a, b) => rank(a, wanted) - rank(b, wanted) || order.indexOf(a.spec.role) - order.indexOf(b.spec.role));
  return (
    <Dialog label="Add a node" className="palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Search node types"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={`${id}-${active}`}
        placeholder={after ? `Add a node after ${after}…` : "Search node types…"}
        value={search}
        onChange={(event) => {
          setSearch(event.target.value);
          setActive(0);
        }}
        onKeyDown={(event) => {
          const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
          if (step === undefined && event.key !== "Enter") return;
          event.preventDefault();
          if (step === undefined) return found[active] && onPick(found[active]);
          const next = (active + step) % Math.max(1, found.length);
          setActive(next);
          document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
        }}
      />
      <div role="listbox" id={id} aria-label="Node types">
        {found.map((offer, i) => (
          <button
            key={`${offer.spec.type} ${offer.name}`}
            type="button"
            role="option"
            id={`${id}-${i}`}
            tabIndex={-1}
            aria-selected={i === active}
            onClick={() => onPick(offer)}
          >
            <TypeIcon spec={offer.spec} form={offer.form} />
            <span className="grow">
              <strong>{offer.name}</strong>
              <span className="help">{offer.help}</span>
            </span>
            <span className="badge">{roles[offer.spec.role]}</span>
          </button>
        ))}
        {found.length === 0 && <p className="blank">No type matches. A plugin can add one.</p>}
      </div>
      <footer>
        <span className="help grow">↑ ↓ to choose, Enter to add</span>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
