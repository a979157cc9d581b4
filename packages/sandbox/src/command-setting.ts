import { posix } from 'node:path';
import { javaTrustStore, trustedCertificates } from './egress/certificates.ts';
import type { Egress } from './interface.ts';
import { HOME, HOSTNAME, PROXY_PORT, SCRATCH } from './layout.ts';

const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
const BUNDLE = `${SCRATCH}/ca-bundle.pem`;
const TRUST_STORE = `${SCRATCH}/ca-bundle.jks`;

const each = (value: string, names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, value]));

const UNATTENDED = {
  CI: '1',
  TERM: 'dumb',
  LANG: 'C.UTF-8',
  GIT_TERMINAL_PROMPT: '0',
  DEBIAN_FRONTEND: 'noninteractive',
  PYTHONUNBUFFERED: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  npm_config_update_notifier: 'false',
  npm_config_fund: 'false',
  ...each('cat', ['PAGER', 'GIT_PAGER', 'MANPAGER']),
  ...each('true', ['EDITOR', 'VISUAL', 'GIT_EDITOR']),
};

/** The system is read-only, so whatever a tool installs must go to the home folder. */
const AT_HOME = {
  HOME,
  USER: 'sandbox',
  TMPDIR: '/tmp',
  CARGO_HOME: `${HOME}/.cargo`,
  GOPATH: `${HOME}/go`,
  GRADLE_USER_HOME: `${HOME}/.gradle`,
  MAVEN_OPTS: `-Duser.home=${HOME}`,
  PIP_BREAK_SYSTEM_PACKAGES: '1',
  npm_config_prefix: `${HOME}/.local`,
};

const PROXIED = {
  ...each(PROXY, ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY']),
  ...each(`localhost,127.0.0.1,::1,0.0.0.0,${HOSTNAME}`, ['NO_PROXY', 'no_proxy']),
};

const BUNDLE_VARIABLES = [
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
  'PIP_CERT',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'CARGO_HTTP_CAINFO',
];

const JAVA_OPTIONS = [
  ...['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`),
  '-Daether.connector.http.useSystemProperties=true',
  `-Djavax.net.ssl.trustStore=${TRUST_STORE}`,
].join(' ');

export interface CommandSetting {
  env: Record<string, string>;
  files: Record<string, Buffer>;
}

/**
 * The variables that every command gets, and the files that they name. Certificates go only where a connection can be
 * made: loading them slows each start of Node, and Java announces its options on every run.
 */
export function commandSetting(egress: Egress | undefined): CommandSetting {
  const env = { ...UNATTENDED, ...AT_HOME, ...PROXIED };
  if (!egress) return { env, files: {} };
  const certificates = trustedCertificates();
  const homeFiles = Object.entries(egress.homeFiles ?? {});
  return {
    env: { ...env, ...each(BUNDLE, BUNDLE_VARIABLES), NODE_USE_ENV_PROXY: '1', JAVA_TOOL_OPTIONS: JAVA_OPTIONS },
    files: {
      [BUNDLE]: Buffer.from(`${certificates.join('\n')}\n`),
      [TRUST_STORE]: javaTrustStore(certificates),
      ...Object.fromEntries(homeFiles.map(([path, text]) => [posix.join(HOME, path), Buffer.from(text)])),
    },
  };
}
