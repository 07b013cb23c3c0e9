/** Every claim has one of these in it. They are looked for first, since the full patterns take a while to compile. */
const STEMS =
  "pass|green|succe|clean|s ok|e ok|fine|happy|done|complete|finished|fixed|solved|implemented|sorted|works|working|in place|addressed|ready|all set|good to|did it|does it|is gone|nothing|wrapped up|过|绿|成|完|好|定|修|解决|实现|可以|正常".split(
    "|",
  );

export function hasClaimWords(message: string): boolean {
  const text = message.toLowerCase();
  return STEMS.some((stem) => text.includes(stem));
}
