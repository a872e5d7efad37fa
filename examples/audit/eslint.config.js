export default [{ rules: { 'no-debugger': 'error' } }, { files: ['src/legacy/**'], rules: { 'no-debugger': 'warn' } }];
