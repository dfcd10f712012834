// The view of a model's tests and properties, and of how the draft fares in them.
import { ActionIcon, Button, Checkbox, Menu } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, Ellipsis, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { SuiteChange } from "../../../src/service/models/suite.ts";
import { Section } from "../forms/section.tsx";
import { call, path } from "../service/client.ts";
import { useMay } from "../service/queries.ts";
import type { Values } from "../service/replies.ts";
import { Confirm } from "../shell/confirm.tsx";
import { useFirst } from "../shell/lists.tsx";
import { notify } from "../shell/notices.tsx";
import { Tag } from "../shell/page.tsx";
import { Action } from "../shell/permissions.tsx";
import { ErrorNote, Loaded, messageOf } from "../shell/states.tsx";
import { counted, quoted } from "../shell/words.ts";
import { useFollowingTrial } from "../trial/trial.tsx";
import { briefFields } from "../values/brief.ts";
import { useDraft } from "../workspace/draft.tsx";
import { usePlaces } from "../workspace/places.ts";
import { type Draft, sourceOf } from "../workspace/source.ts";
import { AddProperty } from "./add-property.tsx";
import { useTestChange } from "./following.ts";
import { CaseLine, type CaseResult, PropertyLine, worstFirst } from "./lines.tsx";
import { type Report, readSuite, runTests, type Suite, useSuiteChange } from "./queries.ts";
import { SaveAsTest } from "./save-button.tsx";

const FIRST_SHOWN = 30;

/** Each state of a draft gets a number, under which its results are cached. */
const draftNumbers = new WeakMap<Draft, number>();
let drafts = 0;

/** The results come with the tests that they are of. Unsaved work is tested in a rehearsal of saving it. */
function useResults() {
  const { id, stored, draft, isChanged } = useDraft();
  const isRehearsed = useMay("deploy") && isChanged;
  const testChangeOf = useTestChange();
  if (!draftNumbers.has(draft)) draftNumbers.set(draft, drafts++);
  const query = useQuery({
    queryKey: ["tests", id, "results", stored.number, isRehearsed && draftNumbers.get(draft)],
    async queryFn({ signal }) {
      const change = isRehearsed ? await testChangeOf(draft) : undefined;
      const rehearse = async () =>
        call<"preview-deployment">(path`/models/${id}/preview`, {
          body: { source: await sourceOf(draft), dialect: stored.dialect, tests: change, compare: false },
          exact: true,
          signal,
        });
      const { tests, number } = isRehearsed
        ? await rehearse()
        : { tests: await runTests(id, stored.number, signal), number: stored.number };
      const isNew = isRehearsed && number > stored.number;
      const suite = await readSuite(id, isNew ? undefined : number);
      // The cases are shown and tried under the draft's names. A property is removed by its stored text, so that stays.
      const renamed = new Map(change?.cases?.map((each) => [each.name, each]));
      const cases = suite.cases.map((each) => renamed.get(each.name) ?? each);
      return { report: tests, suite: { ...suite, cases, files: change?.files ?? suite.files } };
    },
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  return [query, isRehearsed ? "your unsaved draft" : `version ${stored.number}`] as const;
}

interface Asked {
  title: string;
  verb: string;
  about: ReactNode;
  change: SuiteChange;
}

interface PartProps {
  report: Report;
  suite: Suite;
  /** Absent where the key may not change the tests. */
  ask?(asked: Asked): void;
}

export default function Tests() {
  const { id } = useDraft();
  const [results, subject] = useResults();
  const change = useSuiteChange(id);
  const [asked, setAsked] = useState<Asked>();
  const ask = useMay("deploy") ? setAsked : undefined;
  const report = results.data?.report;
  return (
    <>
      <header className="stage-head">
        <div>
          <div className="row">
            <h2>Tests</h2>
            {report && !report.passed && <Tag tone="bad">{counted(report.failures.length, "failure")}</Tag>}
            {report?.passed && report.cases.length + report.properties.length > 0 && <Tag tone="good">All pass</Tag>}
          </div>
          <p>A version that fails any of these cannot go live. The results are those of {subject}.</p>
        </div>
      </header>
      <Loaded query={results} doing="Running the tests">
        {(found) => (
          <div className="stage-body" aria-busy={results.isFetching}>
            <ErrorNote error={results.error} />
            <Cases {...found} ask={ask} />
            <Properties {...found} ask={ask} />
            <Checkbox
              label="Also require that the checks prove there are no gaps, overlaps or faults"
              disabled={!ask}
              checked={
                (results.isFetching || change.isPending ? change.variables?.cleanCheck : undefined) ??
                found.suite.cleanCheck
              }
              onChange={({ target }) =>
                change.mutate({ cleanCheck: target.checked }, { onError: (error) => notify(messageOf(error), "bad") })
              }
            />
          </div>
        )}
      </Loaded>
      {asked && (
        <Confirm
          title={asked.title}
          verb={asked.verb}
          send={() => change.mutateAsync(asked.change).then(() => "Changed the tests.")}
          onClose={() => setAsked(undefined)}
        >
          {asked.about}
        </Confirm>
      )}
    </>
  );
}

const TryButton = ({ name, onClick }: { name: string; onClick(): void }) => (
  <Button variant="default" size="compact-xs" h={24} aria-label={`Try it: ${name}`} onClick={onClick}>
    Try it
  </Button>
);

const MoreMenu = ({ name, children }: { name: string; children: ReactNode }) => (
  <Menu>
    <Menu.Target>
      <ActionIcon size={24} aria-label={`More for ${name}`}>
        <Ellipsis size={15} />
      </ActionIcon>
    </Menu.Target>
    <Menu.Dropdown>{children}</Menu.Dropdown>
  </Menu>
);

function Cases({ report, suite, ask }: PartProps) {
  const { definitions } = useDraft().draft;
  const { replace, model } = useFollowingTrial();
  const { text } = usePlaces();
  // The service runs the model's own cases first, then each file's, and then the examples in its text.
  const written = Map.groupBy(report.cases.slice(suite.cases.length), ({ file }) => file);
  const all = report.cases.map((result, at) => ({
    result,
    own: suite.cases.at(at),
    isGood: result.status !== "failed",
  }));
  const [shown, more] = useFirst(worstFirst(all), FIRST_SHOWN);
  const tryWritten = useMutation({
    mutationFn: async (result: CaseResult) =>
      (await import("./written-cases.ts")).inputsOf(
        result,
        written.get(result.file)!.indexOf(result),
        suite,
        definitions,
      ),
    onSuccess: (inputs) => replace({ inputs }),
    onError: (error) => notify(messageOf(error), "bad"),
  });
  function accept(own: Suite["cases"][number]) {
    const { name, inputs = {}, now, timeZone } = own;
    const known = new Set(definitions.decisions.flatMap((each) => [each.name, each.id]));
    const decision = Object.keys(own.expect).filter((each) => known.has(each));
    const options = {
      decision: decision.length > 0 ? decision : undefined,
      exact: true,
      timeZone,
      clock: () => new Date(now ?? Date.now()),
    };
    const { outputs, diagnostics } = model.evaluate(inputs as Values, options);
    if (diagnostics.some(({ severity }) => severity === "error"))
      return notify("These inputs meet an error now. Try them, mend them, and save them under the same name.", "warn");
    const about = `From now on ${quoted(name)} expects ${briefFields(outputs)}.`;
    ask!({
      title: "Expect the new answer?",
      verb: "Change the test",
      about,
      change: { cases: [{ ...own, expect: outputs, errors: undefined }] },
    });
  }
  const remove = (name: string) =>
    ask!({
      title: `Remove ${quoted(name)}?`,
      verb: "Remove",
      about: "No version will be held to this test any more.",
      change: { removeCases: [name] },
    });
  return (
    <Section
      title="Cases"
      about="Inputs, each with the answer that it must give."
      action={
        <SaveAsTest variant="subtle" size="compact-xs" h={26} leftSection={<Plus size={13} />}>
          Add the form’s inputs
        </SaveAsTest>
      }
    >
      <ul className="findings results">
        {...shown.map(({ result, own, isGood }) => (
          <CaseLine
            result={result}
            about={
              own
                ? `${briefFields((own.inputs ?? {}) as Values)} → ${briefFields(own.expect as Values)}`
                : !result.file && (
                    <>
                      Written in <Link href={text}>the text</Link>
                    </>
                  )
            }
          >
            <TryButton
              name={result.name}
              onClick={() => (own ? replace({ inputs: (own.inputs ?? {}) as Values }) : tryWritten.mutate(result))}
            />
            {own && ask && (
              <MoreMenu name={own.name}>
                {!isGood && !own.agent && !own.service && (
                  <Menu.Item leftSection={<Check size={14} />} onClick={() => accept(own)}>
                    Expect the new answer
                  </Menu.Item>
                )}
                <Menu.Item leftSection={<Trash2 size={14} />} onClick={() => remove(own.name)}>
                  Remove
                </Menu.Item>
              </MoreMenu>
            )}
          </CaseLine>
        ))}
        {all.length === 0 && (
          <li className="soft">There are none yet. Fill in the form under “Try it”, and save it as a test.</li>
        )}
      </ul>
      {more}
    </Section>
  );
}

function Properties({ report, suite, ask }: PartProps) {
  const { load } = useFollowingTrial();
  const { isChanged } = useDraft();
  const [isAdding, setAdding] = useState(false);
  const all = report.properties.map((verdict, at) => ({
    verdict,
    own: suite.properties.at(at),
    isGood: verdict.holds === true,
  }));
  function remove(own: Suite["properties"][number]) {
    // The service removes a property by its text, so those with the same text and other assumptions are stated again.
    const properties = suite.properties.filter((each) => each !== own && each.property === own.property);
    const about = `No version will be held to ${own.property} any more.`;
    ask!({
      title: "Remove this property?",
      verb: "Remove",
      about,
      change: { removeProperties: [own.property], properties },
    });
  }
  const action = (
    <Action
      needs="deploy"
      unless={isChanged && "Save the draft first."}
      variant="subtle"
      size="compact-xs"
      h={26}
      leftSection={<Plus size={13} />}
      onClick={() => setAdding(true)}
    >
      Add a property
    </Action>
  );
  return (
    <Section title="Properties" about="Statements that are proved for every allowed input." action={action}>
      <ul className="findings results">
        {...worstFirst(all).map(({ verdict, own }) => (
          <PropertyLine verdict={verdict}>
            {verdict.example && <TryButton name={verdict.property} onClick={() => load(verdict.example!)} />}
            {own && ask && (
              <MoreMenu name={own.property}>
                <Menu.Item leftSection={<Trash2 size={14} />} onClick={() => remove(own)}>
                  Remove
                </Menu.Item>
              </MoreMenu>
            )}
          </PropertyLine>
        ))}
        {all.length === 0 && (
          <li className="soft">There are none yet. One might say that a price never falls when the weight rises.</li>
        )}
      </ul>
      {isAdding && <AddProperty onClose={() => setAdding(false)} />}
    </Section>
  );
}
