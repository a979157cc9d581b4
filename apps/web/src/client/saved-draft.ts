import { useRouter } from 'next/navigation';
import { useState } from 'react';

interface SavedDraft<Stored, Draft> {
  draft: Draft;
  setDraft: (draft: Draft) => void;
  changed: boolean;
  /** Starts again from what the server has stored. */
  onSaved: (stored: Stored) => void;
}

/** A form's copy of settings that the server rendered. */
export function useSavedDraft<Stored, Draft>(
  initial: Stored,
  draftOf: (stored: Stored) => Draft,
): SavedDraft<Stored, Draft> {
  const router = useRouter();
  const [saved, setSaved] = useState(() => draftOf(initial));
  const [draft, setDraft] = useState(saved);
  const onSaved = (stored: Stored): void => {
    setSaved(draftOf(stored));
    setDraft(draftOf(stored));
    router.refresh();
  };
  return { draft, setDraft, changed: JSON.stringify(draft) !== JSON.stringify(saved), onSaved };
}
