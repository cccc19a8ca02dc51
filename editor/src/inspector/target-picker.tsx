import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Menu } from '../ui/menu.tsx';

export function TargetPicker({
  route,
  chosen,
  targets,
  onChange,
}: {
  route: string;
  chosen: readonly string[];
  targets: readonly string[];
  onChange(chosen: string[]): void;
}): ReactNode {
  const rest = targets.filter((target) => !chosen.includes(target));
  return (
    <div className="route-targets">
      {[...new Set(chosen)].map((target) => (
        <button
          key={target}
          type="button"
          className="badge"
          aria-label={`Remove ${target} from ${route}`}
          onClick={() => onChange(chosen.filter((each) => each !== target))}
        >
          {target}
          <X />
        </button>
      ))}
      {rest.length > 0 && (
        <Menu
          label={`Add a target to ${route}`}
          icon={Plus}
          items={rest.map((target) => ({ label: target, run: () => onChange([...chosen, target]) }))}
        />
      )}
    </div>
  );
}
