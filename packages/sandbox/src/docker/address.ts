import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { messageOf } from '@warrant/protocol';
import type Docker from 'dockerode';
import { SandboxUnavailable } from '../interface.ts';

const USUAL_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };
const FILES = { ca: 'ca.pem', cert: 'cert.pem', key: 'key.pem' };

const certificateFolder = (env: NodeJS.ProcessEnv): string => env.DOCKER_CERT_PATH || join(homedir(), '.docker');

/** Null for a socket on this machine. */
function urlOf(host: string | undefined): URL | null {
  if (host === undefined || host.startsWith('unix://')) return null;
  const url = URL.parse(host.includes('://') ? host : `tcp://${host}`);
  if (url?.hostname && /^(tcp|https?|ssh):$/.test(url.protocol)) return url;
  throw new SandboxUnavailable(`DOCKER_HOST must be tcp://HOST:PORT or unix:///PATH, and it is ${host}.`);
}

const usesTls = (host: string, { DOCKER_TLS_VERIFY = '' }: NodeJS.ProcessEnv): boolean =>
  !/^\s*(0|false)?\s*$/i.test(DOCKER_TLS_VERIFY) || /^https:|:2376\/?$/.test(host);

/** Whether someone has set up a protected way to an engine elsewhere, as opposed to leaving a variable around. */
export const isSecuredRemote = (host: string | undefined, env = process.env): boolean =>
  host !== undefined && !host.startsWith('unix://') && (usesTls(host, env) || host.startsWith('ssh://'));

/** A folder that is named must be complete. The usual one gives what it has. */
function certificatesOf(env: NodeJS.ProcessEnv): Docker.DockerOptions {
  const folder = certificateFolder(env);
  const present = Object.entries(FILES).filter(([, name]) => env.DOCKER_CERT_PATH || existsSync(join(folder, name)));
  try {
    const files = Object.fromEntries(present.map(([option, name]) => [option, readFileSync(join(folder, name))]));
    createSecureContext(files);
    return files;
  } catch (error) {
    throw new SandboxUnavailable(
      `The Docker engine's certificates in ${folder} cannot be used (${messageOf(error)}). DOCKER_CERT_PATH names a folder with ca.pem, cert.pem and that certificate's key.pem.`,
    );
  }
}

/** Reads `DOCKER_HOST`, `DOCKER_TLS_VERIFY` and `DOCKER_CERT_PATH`. With no host, dockerode finds the usual socket. */
export function addressOf(host: string | undefined, env: NodeJS.ProcessEnv): Docker.DockerOptions {
  const url = urlOf(host);
  if (!url) {
    const socketPath = host?.slice('unix://'.length);
    return socketPath ? { socketPath, host: undefined, protocol: 'http' } : {};
  }
  // dockerode's SSH client accepts any host's key.
  if (url.protocol === 'ssh:') {
    throw new SandboxUnavailable(
      'DOCKER_HOST=ssh://… is not supported. Use tcp:// with certificates, or forward the socket with `ssh -NL /PATH/docker.sock:/var/run/docker.sock HOST` and set DOCKER_HOST=unix:///PATH/docker.sock.',
    );
  }
  const tls = usesTls(url.href, env);
  const port = url.port || (USUAL_PORTS[url.protocol] ?? (tls ? '2376' : '2375'));
  return { host: url.hostname, port, protocol: tls ? 'https' : 'http', ...(tls && certificatesOf(env)) };
}

/** Says why a ping failed, and what to do about it. */
export function explainSilence(host: string | undefined, error: unknown, env: NodeJS.ProcessEnv): string {
  const raw = messageOf(error).trim();
  const cause = /SSL routines:\w*:([^:]+)/.exec(raw)?.[1] ?? raw;
  const [folder, engine] = [certificateFolder(env), `The Docker engine at ${host}`];
  if (/altnames|does not match certificate/.test(cause))
    return `${engine} has a certificate for another name (${cause}). Use that name in DOCKER_HOST.`;
  if (/alert/.test(cause))
    return `${engine} refuses this client (${cause}). It must trust the cert.pem in ${folder}, which DOCKER_CERT_PATH names.`;
  // With TLS 1.3, a server may refuse a client's certificate by closing the connection.
  if (/hang up|ECONNRESET|EPIPE/.test(cause) && isSecuredRemote(host, env))
    return `${engine} closed the connection (${cause}). It must be running, and must trust the cert.pem in ${folder}.`;
  if (/certificate/.test(cause))
    return `${engine} has a certificate that is not trusted here (${cause}). It must be in date, and signed by the ca.pem in ${folder}, which DOCKER_CERT_PATH names.`;
  if (/HTTP request to an HTTPS server/.test(cause))
    return `${engine} speaks only TLS. Set DOCKER_TLS_VERIFY=1 and DOCKER_CERT_PATH.`;
  if (/wrong version number|packet length too long/.test(cause))
    return `${engine} does not speak TLS. Start it with --tlsverify.`;
  const step = cause.includes('EACCES') ? 'Add this user to the docker group' : 'Start Docker';
  return `No Docker engine answers at ${host ?? 'its usual socket'} (${cause}). ${step}, or set DOCKER_HOST to one that runs.`;
}
