import { query } from "../api/client";
import { usePolled } from "../api/usePolled";
import { get, textOf, type Value } from "../toml/value";
import { moment } from "../ui/format";

/** The next times of a schedule that is being typed. What is wrong with it is said at its inputs. */
export function NextTimes({ schedule }: { schedule?: Value }) {
  const [cron, timezone] = [textOf(get(schedule, ["cron"])), textOf(get(schedule, ["timezone"])) || "UTC"];
  const { value: times } = usePolled<string[]>(cron ? `/times${query({ cron, timezone })}` : undefined, 10_000);
  if (!times) return null;
  return (
    <div className="field">
      <span className="label">Next times, in {timezone}</span>
      <ol className="times help" aria-label="Next times">
        {times.map((time) => (
          <li key={time}>{moment(time, timezone)}</li>
        ))}
      </ol>
    </div>
  );
}
