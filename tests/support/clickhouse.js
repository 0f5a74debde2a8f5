// ClickHouse for tests: real servers on loopback, and a current ClickHouse, through chdb, behind the same requests.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ROOT, atExit, scratchDir } from './scratch.js';
import { waitUntil } from './wait.js';

const SERVER = [join(ROOT, '.cache/clickhouse/usr/sbin/clickhouse-server'), '/usr/sbin/clickhouse-server',
  '/usr/bin/clickhouse-server'].find(existsSync);
const CHDB = join(ROOT, '.cache/chdb/node_modules/chdb');
const HOW = 'is not installed; scripts/install-dependencies clickhouse gets it where it can';
export const skipServer = !SERVER && `clickhouse-server ${HOW}`;
export const skipChdb = !existsSync(CHDB) && `chdb ${HOW}`;

export const PASSWORD = 'pa55:w@rd/é';
/** The environment in which the porthole command logs in. */
export const LOGIN = { PORTHOLE_CLICKHOUSE_USER: 'studio', PORTHOLE_CLICKHOUSE_PASSWORD: PASSWORD };

/**
 * Serves HTTP on loopback, without keeping the process alive.
 * @param {(request: import('node:http').IncomingMessage, body: Buffer,
 *   response: import('node:http').ServerResponse) => unknown} handle
 */
export async function serve(handle, server = createServer()) {
  server.on('request', (request, response) =>
    buffer(request).then((body) => handle(request, body, response), () => {}));
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, close: () => once(server.close(), 'close') };
}

/**
 * Resolves to a statement's answer.
 * @param {string} url
 * @param {string} statement
 */
export async function ask(url, statement) {
  const authorization = `Basic ${Buffer.from(`studio:${PASSWORD}`).toString('base64')}`;
  const headers = { authorization, connection: 'close' };
  const response = await fetch(url, { method: 'POST', body: statement, headers });
  const text = await response.text();
  assert.equal(response.status, 200, `${statement}\n${text}`);
  return text;
}

const USERS = `<yandex>
  <profiles><default><max_threads>1</max_threads></default><reading><readonly>1</readonly></reading></profiles>
  <quotas><default/></quotas>
  <users>${[['default', '', 'default'], ['studio', PASSWORD, 'default'], ['reader', PASSWORD, 'reading']]
    .map(([name, password, profile]) => `<${name}><password>${password}</password><profile>${profile}</profile>
      <quota>default</quota><networks><ip>127.0.0.1</ip></networks></${name}>`).join('')}</users>
</yandex>`;

class Server {
  dir = scratchDir();

  /**
   * @param {{http: number, tcp: number}} ports
   * @param {number[]} clusterPorts
   */
  constructor(ports, clusterPorts) {
    this.url = `http://127.0.0.1:${ports.http}`;
    const replicas = clusterPorts.map((port) => `<replica><host>127.0.0.1</host><port>${port}</port></replica>`);
    writeFileSync(join(this.dir, 'users.xml'), USERS);
    writeFileSync(join(this.dir, 'config.xml'), `<yandex>
      <logger><level>warning</level><log>${this.dir}/log</log></logger>
      <listen_host>127.0.0.1</listen_host><http_port>${ports.http}</http_port><tcp_port>${ports.tcp}</tcp_port>
      <path>${this.dir}/</path><tmp_path>${this.dir}/tmp/</tmp_path><users_config>users.xml</users_config>
      <mark_cache_size>100000000</mark_cache_size><timezone>UTC</timezone>
      <remote_servers>
        <shards>${replicas.map((replica) => `<shard>${replica}</shard>`).join('')}</shards>
        <mirrors><shard>${replicas.join('')}</shard></mirrors>
      </remote_servers>
    </yandex>`);
    atExit(() => this.child?.kill('SIGKILL'));
  }

  async start() {
    this.child = spawn(SERVER, [`--config-file=${this.dir}/config.xml`],
      { cwd: this.dir, stdio: 'ignore', env: { ...process.env, CLICKHOUSE_WATCHDOG_ENABLE: '0' } });
    this.child.unref();
    await waitUntil(() => {
      if (this.child.exitCode !== null) assert.fail(`ClickHouse ended:\n${readFileSync(join(this.dir, 'log'))}`);
      return ask(this.url, 'SELECT 1').catch(() => false);
    }, 'ClickHouse to start');
  }

  async kill() {
    this.child.kill('SIGKILL');
    await waitUntil(() => this.child.signalCode, 'ClickHouse to end');
  }
}

/**
 * Starts servers that are the shards of the cluster `shards`, and the replicas of the cluster `mirrors`.
 * @param {number} count
 */
export async function startClickHouse(count) {
  // Each server must know the others' ports before it starts, so these are found free and then let go.
  const holders = await Promise.all(Array.from({ length: count * 2 }, () => serve(() => {})));
  await Promise.all(holders.map((holder) => holder.close()));
  const tcpPorts = holders.slice(count).map(({ port }) => port);
  const servers = tcpPorts.map((tcp, i) => new Server({ http: holders[i].port, tcp }, tcpPorts));
  await Promise.all(servers.map((server) => server.start()));
  return servers;
}

/**
 * chdb has no HTTP interface, so this gives it each request's settings and statement, and an insert's rows as a file.
 * It is the one shard of the cluster `alone`. A process can start only one.
 */
export async function startChdb() {
  const { Session } = createRequire(import.meta.url)(CHDB);
  const dir = scratchDir();
  // A shard at the engine's own port is used without a connection.
  const { port } = await serve(() => {});
  writeFileSync(join(dir, 'config.xml'), `<clickhouse><tcp_port>${port}</tcp_port><remote_servers><alone><shard>
    <replica><host>127.0.0.1</host><port>${port}</port></replica></shard></alone></remote_servers></clickhouse>`);
  const session = new Session(join(dir, 'data'), { connectionArgs: [`--config-file=${dir}/config.xml`] });
  return serve((request, body, response) => {
    const { query, ...settings } = Object.fromEntries(new URL(request.url, 'http://127.0.0.1').searchParams);
    delete settings.wait_end_of_query; // It belongs to the HTTP interface.
    try {
      assert.ok(!query || settings.async_insert === '0', 'this profile would answer an insert before it is stored');
      for (const [name, value] of Object.entries(settings)) session.query(`SET ${name} = ${value}`);
      writeFileSync(join(dir, 'rows'), body);
      const statement = query?.replace(/ FORMAT \w+$/, ` FROM INFILE '${dir}/rows'$&`) ?? body.toString();
      response.end(session.query(statement, statement.match(/ FORMAT (\w+)$/)?.[1] ?? 'TabSeparated'));
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
}
