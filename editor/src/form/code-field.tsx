import { Maximize2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loading } from '../ui/states.tsx';
import { type FieldProps, Problems, useForm, useProblemsAt } from './context.tsx';

const CodeEditor = lazy(() => import('./code-editor.tsx'));

export function CodeField({ schema, path, label, value, item }: FieldProps): ReactNode {
  const { onChange, readOnly = false } = useForm();
  const problems = useProblemsAt(path);
  const [enlarged, setEnlarged] = useState(false);
  const editor = (
    <>
      <div className="code-frame" data-invalid={problems.length > 0}>
        <Suspense fallback={<Loading />}>
          <CodeEditor
            label={label}
            language={schema.language ?? 'javascript'}
            value={String(value ?? '')}
            problems={problems}
            readOnly={readOnly}
            onChange={(text) => onChange(path, text === '' && !item ? undefined : text)}
          />
        </Suspense>
      </div>
      {problems.length > 0 ? <Problems problems={problems} /> : <p className="field-hint">{schema.description}</p>}
    </>
  );
  return (
    <div className="field code-field">
      <span className="form-label">{label}</span>
      <IconButton icon={Maximize2} label="Enlarge the editor" onClick={() => setEnlarged(true)} />
      {enlarged ? (
        <Dialog wide title={label} onClose={() => setEnlarged(false)}>
          {editor}
        </Dialog>
      ) : (
        editor
      )}
    </div>
  );
}
