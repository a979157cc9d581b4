import type { Install } from '../install.ts';
import { reportOutOfDate, warming } from '../shell.ts';
import { quoted, within } from '@warrant/runners';
import { isOwn, type Tree } from '../tree.ts';

export async function goInstalls(tree: Tree): Promise<Install[]> {
  const installs: Install[] = [];
  for (const folder of tree.foldersWith('go.mod').filter(isOwn)) {
    const requires = /^\s*require\b\s*(\(\s*)?[^\s()]/m.test(
      (await tree.text(folder, 'go.mod')).replace(/\/\/.*/g, ''),
    );
    const downloads = requires && !tree.has(folder, 'vendor/modules.txt');
    const lock = {
      path: within(folder, 'go.sum'),
      complaint: 'missing go.sum entry|updates to go.mod needed',
      update: 'go mod tidy',
    };
    const download = [
      // Before the download, which would mend both files in silence. Other faults, such as code not yet generated, pass.
      'go list -deps -test ./... >/dev/null 2>/tmp/install.log || true',
      `if grep -E ${quoted(lock.complaint)} /tmp/install.log; then ${reportOutOfDate(lock)}; exit 1; fi`,
      'go mod download',
    ];
    installs.push({
      folder,
      from: tree.present(folder, 'go.mod', 'go.sum'),
      // Compiles the tests and runs none, so that no result is cached. Even a module that needs nothing gains by it,
      // since each fresh sandbox would otherwise compile the standard library.
      script: [...(downloads ? download : []), warming('go test -exec=true ./...')],
    });
  }
  return installs;
}
