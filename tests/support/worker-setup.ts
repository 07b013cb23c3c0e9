// The worker has read it by now (see vitest.config.ts). The short programs that it starts are quicker without it.
delete process.env.GLIBC_TUNABLES;
