import { MillraceError } from '@millrace/engine';
import { badReference, covers, notGranted, type Provider } from './provider.ts';

/** Where the server's keys are, its providers' credentials, and copies of its command line. */
const SERVERS_OWN = /^(MILLRACE|VAULT|BAO|AWS|NODE|NPM|SUDO)_|^(HTTPS?|ALL)_PROXY$/i;

/** `secret://env/NAME`. */
export const envProvider = (variables: NodeJS.ProcessEnv): Provider => ({
  admit(name, { grants }) {
    // The system's look-up stops at a NUL, so another spelling could reach the same variable.
    if (!/^[A-Za-z_]\w*$/.test(name)) throw badReference(name, 'Write secret://env/NAME, in letters, digits and "_".');
    if (SERVERS_OWN.test(name)) {
      throw new MillraceError('SECRET_NOT_GRANTED', `The variable ${name} is the server's own.`, {
        kind: 'forbidden',
        fix: 'No grant opens it. Ask the operator for a variable with another name.',
      });
    }
    if (!grants.env.some((grant) => covers(grant, name))) throw notGranted(`the variable ${name}`, 'env');
  },
  read: async (name) => (Object.hasOwn(variables, name) ? variables[name] : undefined),
});
