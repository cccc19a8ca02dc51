import { autocompletion, closeBrackets, closeBracketsKeymap, insertBracket } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { javascript, javascriptLanguage } from '@codemirror/lang-javascript';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { Annotation, EditorState, type Extension, type Text } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactNode, useEffect, useLayoutEffect, useRef } from 'react';
import { completeMembers } from './completions.ts';
import type { FormProblem } from './context.tsx';
import './code-editor.css';

interface CodeEditorProps {
  label: string;
  language: string;
  value: string;
  problems: readonly FormProblem[];
  readOnly: boolean;
  onChange(text: string): void;
}

const fromOutside = Annotation.define<true>();

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--kind-route)' },
  { tag: [tags.string, tags.regexp], color: 'var(--success)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warning)' },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: 'var(--kind-transform)' },
  { tag: tags.comment, color: 'var(--text-muted)', fontStyle: 'italic' },
]);

/** Left to itself, Chromium keeps the colour of replaced text in a style attribute, which the CSP refuses. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    // The editor hears of a new selection a moment after the browser, so this asks the browser.
    const range = getSelection()?.getRangeAt(0);
    if (inputType !== 'insertText' || data === null || !range || range.collapsed || view.state.readOnly) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    // With all selected, the browser's range covers only the lines that are drawn.
    const { main } = view.state.selection;
    if (main.from > from || main.to < to) view.dispatch({ selection: { anchor: from, head: to } });
    view.dispatch(
      insertBracket(view.state, data) ?? {
        ...view.state.replaceSelection(data),
        userEvent: 'input.type',
      },
    );
    return true;
  },
});

function support(language: string): Extension {
  if (language === 'json') return json();
  if (language !== 'javascript' && language !== 'typescript') return [];
  return [javascript({ typescript: true }), javascriptLanguage.data.of({ autocomplete: completeMembers })];
}

const diagnosticsOf = (problems: readonly FormProblem[], doc: Text): Diagnostic[] =>
  problems.flatMap(({ codeLine, detail }) => {
    if (!codeLine) return [];
    const { from, to, text } = doc.line(Math.min(codeLine, doc.lines));
    return [{ from: from + Math.max(0, text.search(/\S/)), to, severity: 'error', message: detail }];
  });

export default function CodeEditor(props: CodeEditorProps): ReactNode {
  const { label, language, value, problems, readOnly } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest.current.value,
      extensions: [
        EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[property="csp-nonce"]')?.nonce ?? ''),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorState.readOnly.of(readOnly),
        EditorView.lineWrapping,
        lineNumbers(),
        history(),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        typeOverSelection,
        autocompletion({ icons: false }),
        syntaxHighlighting(colours),
        support(language),
        keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(fromOutside)))
            latest.current.onChange(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    if (parent.current?.closest('dialog')) queueMicrotask(() => editor.focus());
    return () => editor.destroy();
  }, [label, language, readOnly]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.eq(editor.state.toText(value))) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: value };
    editor.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [value]);

  const marks = JSON.stringify(problems);
  useEffect(() => {
    const editor = view.current;
    editor?.dispatch(setDiagnostics(editor.state, diagnosticsOf(latest.current.problems, editor.state.doc)));
  }, [marks]);

  return <div ref={parent} />;
}
