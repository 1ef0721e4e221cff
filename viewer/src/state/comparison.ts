import { useMemo } from "preact/hooks";
import { Comparison } from "../model/comparison";
import { Profile } from "../model/profile";
import { Reading } from "../model/reading";
import { useSession } from "./session";

/** Null without an earlier run that has the chosen metric. */
export function useComparison(): Comparison | null {
  const { page, metric, whole } = useSession();
  const { base } = page;
  const profile = useMemo(() => base && new Profile(base.profile), [base]);
  return useMemo(() => {
    const same = profile?.amounts.find(({ name }) => name === metric.name);
    if (!base || !profile || !same) return null;
    const before = Reading.whole(profile, same.terms);
    return new Comparison(before, whole, base.partners, base.verdicts[metric.name]);
  }, [profile, whole]);
}
