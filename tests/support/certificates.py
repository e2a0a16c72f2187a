"""Throwaway certificates, for real TLS handshakes."""

import subprocess


def make_certificate(folder, name, signed_by=None, host=None):
    """Writes NAME.pem and NAME.key, valid for `host` or else NAME, and returns their paths.

    `signed_by` is the result of an earlier call. Without it this is a root.
    """
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-nodes", "-days", "1", "-subj", f"/CN={name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-out", certificate, "-keyout", key]
    if signed_by:
        command += ["-CA", signed_by[0], "-CAkey", signed_by[1]]
        command += ["-addext", "basicConstraints=CA:FALSE"]
        command += ["-addext", f"subjectAltName=DNS:{host or name}"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def expired(certificate, key):
    """The bytes of `certificate`, signed again with its own key so that it has just expired."""
    command = ["openssl", "x509", "-in", certificate, "-key", key, "-days", "0"]
    return subprocess.run(command, check=True, capture_output=True).stdout


def encrypted(key, *flags):
    """The bytes of `key`, under a password."""
    command = ["openssl", "pkey", "-in", key, "-aes128", "-passout", "pass:secret", *flags]
    return subprocess.check_output(command)
