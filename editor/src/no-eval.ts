import { config } from 'zod/v4/core';

// Otherwise zod tries `new Function` when the first schema is made, which the content security policy reports.
config({ jitless: true });
