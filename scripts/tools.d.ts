export type Tool = 'redis' | 'chromium' | 'minio';

export function findTool(tool: Tool): string | undefined;
export function installLine(tool: Tool): string | undefined;
export function installTool(tool: Tool): string | undefined;
