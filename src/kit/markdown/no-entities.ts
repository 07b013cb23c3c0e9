// The bundler puts this in place of remark's table of two thousand HTML entities, which takes longer to load than a
// state file takes to parse. It is never consulted, since `parse.ts` gives remark no "&".
export const characterEntities: Record<string, string> = {};
