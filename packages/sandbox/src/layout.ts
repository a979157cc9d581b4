/** Saved with an environment, beside the workspace. */
export const STATE = '/sandbox';
export const HOME = `${STATE}/home`;
export const PRIVATE_GIT = `${STATE}/git`;

/** The guest's own files. Never saved. */
export const SCRATCH = '/tmp/.warrant';

/** Where the guest and its runtime are mounted, read-only. */
export const RUNTIME = '/opt/warrant';

/** Where the workspace is an overlay, its upper folder, read-only. */
export const WRITTEN = '/opt/warrant-written';

/** The user and group that commands run as. */
export const SANDBOX_UID = 65_532;

export const HOSTNAME = 'sandbox';

/** `localhost` has one address, so that a server and its client cannot choose different ones. */
export const HOSTS = `127.0.0.1 localhost ${HOSTNAME}\n::1 ip6-localhost\n`;

/** Above the range that the kernel hands out, so no command's socket lands on it. */
export const PROXY_PORT = 61_080;

/** An abstract socket belongs to the network namespace, and no command can delete it. */
export const GUEST_SOCKET = '\0warrant-guest';
