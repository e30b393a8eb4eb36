import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cached, contentHash } from '../cache.js';
import { REPOSITORY, setting } from '../directories.js';
import { aptInstall } from '../installers/apt.js';
import { condaInstall } from '../installers/conda.js';
import type { Setup } from '../setup.js';
import { firstAvailable } from '../sources.js';
import { run } from '../system/command.js';
import { findPrograms, firstWithVersion } from '../system/programs.js';

const POM = join(REPOSITORY, 'infra/kafka/pom.xml');
const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
const LEAST_JAVA = 17;

export interface KafkaProgram {
  readonly java: string;
  /** The directory of the broker's jars. */
  readonly libraries: string;
}

export async function provideKafkaProgram(setup: Setup): Promise<KafkaProgram> {
  const java = await provideJava(setup);
  const name = `kafka-${contentHash(readFileSync(POM))}`;
  const libraries = await cached(setup.cacheDir, name, async (directory) => {
    const program = await provideMaven(setup);
    const options = ['--batch-mode', '--quiet', `--file=${POM}`, '-DincludeScope=runtime'];
    const args = [COPY_JARS, ...options, `-DoutputDirectory=${directory}`];
    // Maven needs a Java too, and ours may be the only one.
    const PATH = `${dirname(realpathSync(java))}:${setup.env.PATH ?? ''}`;
    await setup.progress.step('Installing Apache Kafka from Maven Central', () =>
      run({ program, args, env: { ...setup.env, PATH } }, setup),
    );
  });
  return { java, libraries };
}

function provideJava(setup: Setup): Promise<string> {
  const javaHome = setting(setup.env, 'JAVA_HOME');
  const installed = (): Promise<string | undefined> =>
    firstWithVersion(
      findPrograms(setup.env, 'java', javaHome === undefined ? [] : [join(javaHome, 'bin')]),
      ({ major }) => major >= LEAST_JAVA,
    );
  return firstAvailable(setup, {
    name: 'Java',
    sources: [
      installed,
      () => programFromConda(setup, 'openjdk=21', 'java'),
      async () => ((await aptInstall(setup, 'default-jre-headless')) ? installed() : undefined),
    ],
    advice: `Kafka needs version ${LEAST_JAVA} or later.`,
  });
}

function provideMaven(setup: Setup): Promise<string> {
  const installed = (): string | undefined => findPrograms(setup.env, 'mvn')[0];
  return firstAvailable(setup, {
    name: 'Maven',
    sources: [
      installed,
      () => programFromConda(setup, 'maven=3', 'mvn'),
      async () => ((await aptInstall(setup, 'maven')) ? installed() : undefined),
    ],
    advice: "It fetches Kafka's jars.",
  });
}

async function programFromConda(
  setup: Setup,
  spec: string,
  name: string,
): Promise<string | undefined> {
  const bin = await condaInstall(setup, spec);
  return bin === undefined ? undefined : join(bin, name);
}
