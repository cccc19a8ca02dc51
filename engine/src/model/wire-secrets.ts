/** What can be read of a stored secret. Its value cannot. */
export interface SecretSummary {
  readonly name: string;
  readonly createdAt: string;
  readonly updatedAt: string;
}
