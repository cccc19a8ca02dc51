import type { NetworkFile, TestReport } from '@millrace/engine/wire';
import { FlaskConical, History, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ProblemList } from '../deploy/problem-list.tsx';
import { useTyped } from '../form/context.tsx';
import { edit, networkApi, useDraft } from '../state/draft.ts';
import { setIn } from '../state/edits.ts';
import { useProblems } from '../state/problems.ts';
import { explain, useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, TextArea } from '../ui/field.tsx';
import { Empty, Notice } from '../ui/states.tsx';
import { useAction } from '../ui/use-load.ts';
import { TestResults } from './test-results.tsx';
import { firstTest, testsIn, textOf } from './tests-text.ts';
import './testing.css';

const setTests = (tests: NetworkFile['tests']): void => edit((file) => setIn(file, ['tests'], tests), 'network.tests');

export default function TestsDialog({ onClose }: { onClose(): void }): ReactNode {
  const file = useDraft((draft) => draft.file);
  const canWrite = useCanWrite();
  const problems = useProblems(({ all }) => all);
  const [text, setTyped] = useTyped(file.tests, textOf(file.tests));
  const [fault, setFault] = useState<string>();
  const [last, setLast] = useState<{ file: NetworkFile; report?: TestReport; refusal?: string }>();
  const { busy, run } = useAction((error) => setLast({ file, refusal: explain(error) }));
  const type = (typed: string): void => {
    try {
      const tests = testsIn(typed);
      setTyped(typed, tests);
      setFault(undefined);
      setTests(tests);
    } catch (error) {
      setTyped(typed, file.tests);
      setFault(`${explain(error)} Until then, the draft keeps the last text that could be read.`);
    }
  };
  const runTests = async (): Promise<void> => setLast({ file, report: await networkApi().test({ file }) });
  const hasTests = file.tests !== undefined;
  return (
    <Dialog
      wide
      title="Tests"
      onClose={onClose}
      onSubmit={() => run(runTests)}
      actions={
        <>
          <Button onClick={onClose}>Done</Button>
          <Button type="submit" variant="primary" icon={Play} busy={busy} disabled={!canWrite || !hasTests || !!fault}>
            Run tests
          </Button>
        </>
      }
    >
      <div className="tests">
        <Field
          label="Tests, as YAML"
          hint="They are part of the draft. A test reaches nothing outside, and nothing that is stored."
          error={fault}
        >
          {(props) => (
            <TextArea
              {...props}
              className="mono"
              wrap="off"
              spellCheck={false}
              readOnly={!canWrite}
              value={text}
              onChange={({ target }) => type(target.value)}
            />
          )}
        </Field>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must be able to reach it. */}
        <section className="stack" aria-label="Results" aria-live="polite" tabIndex={0}>
          {problems.length > 0 && <ProblemList problems={problems} />}
          {last?.refusal && last.file === file && problems.length === 0 && (
            <Notice tone="danger">{last.refusal}</Notice>
          )}
          {last?.report && last.file !== file && <Notice icon={History}>The draft has changed since this run.</Notice>}
          {last?.report && <TestResults report={last.report} />}
          {!last && problems.length === 0 && (
            <Empty icon={FlaskConical} title={hasTests ? 'Not run yet' : 'No tests'}>
              A test sends messages into the draft, and says what each node should receive.
            </Empty>
          )}
          {text === '' && canWrite && <Button onClick={() => setTests(firstTest(file))}>Add a first test</Button>}
        </section>
      </div>
    </Dialog>
  );
}
