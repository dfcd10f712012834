// Shows short notifications of what was done.
import { CloseButton } from "@mantine/core";
import { useEffect, useState } from "react";
import { type Tone, toneIcons } from "./states.tsx";

interface Notice {
  text: string;
  tone: Tone;
}

let show: (notice: Notice) => void;

export const notify = (text: string, tone: Tone = "good"): void => show({ text, tone });

export function Notices() {
  const [notice, setNotice] = useState<Notice>();
  show = setNotice;
  useEffect(() => {
    // An error stays on the screen until it is dismissed.
    if (notice?.tone !== "good") return;
    const timer = setTimeout(setNotice, 5000, undefined);
    return () => clearTimeout(timer);
  }, [notice]);
  const Icon = toneIcons[notice?.tone ?? "plain"];
  return (
    <div role="status">
      {notice && (
        <div className="toast" data-tone={notice.tone}>
          <Icon size={16} />
          <span>{notice.text}</span>
          <CloseButton size="sm" aria-label="Dismiss" onClick={() => setNotice(undefined)} />
        </div>
      )}
    </div>
  );
}
