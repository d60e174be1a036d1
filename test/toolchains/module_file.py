"""The installed module file under Lmod, which translates its Tcl."""

import sandbox


class ModuleFile(sandbox.Sandbox):
    def test_loading_and_unloading(self):
        script = (f". /usr/share/lmod/lmod/init/bash; module use {sandbox.BUILD}/share/modulefiles; "
                  "module load tracecc; command -v tracecc; pkg-config --modversion tracecc; "
                  "module unload tracecc; ! command -v tracecc")
        env = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}
        version = self.command("traceprv", "--version").stdout.split()[-1]
        self.assertEqual(self.command("bash", "-c", script, env=env).stdout.split(),
                         [str(sandbox.BUILD.resolve() / "bin/tracecc"), version])


if __name__ == "__main__":
    sandbox.main()
