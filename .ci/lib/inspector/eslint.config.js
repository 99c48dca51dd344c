import js from '@eslint/js';

const markupSinks = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'writeln'];

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: 'script' },
    rules: {
      // The scripts are joined into one, so a name may come from another file. The type check follows those.
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local' }],
      'no-restricted-properties': ['error', ...markupSinks.map(property => ({ property, message: "A game's strings must stay text." }))],
      // A handler that returns `false` cancels its event.
      'no-restricted-syntax': ['error', {
        selector: 'AssignmentExpression[left.property.name=/^on/] > ArrowFunctionExpression[expression=true]',
        message: 'Use `addEventListener`, which ignores what the handler returns.',
      }],
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      eqeqeq: 'error',
    },
  },
];
