"""What a kubelet makes of a pod's description, so that its process can run without one."""

import base64
import re

from deploy.commands import only


def pod_template(objects):
    """That of the one Deployment or CronJob."""
    [owner] = [each["spec"] for each in objects if each["kind"] in ("Deployment", "CronJob")]
    return owner.get("jobTemplate", {"spec": owner})["spec"]["template"]


def container_of(objects):
    [container] = pod_template(objects)["spec"]["containers"]
    return container


def secret_data(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def generated_credential(objects):
    return secret_data(only(objects, "Secret"))["admin-credential"]


class Pod:
    """`arguments` and `environment` of the container, with its mounts moved under `folder`.

    `existing` has the Secrets and ConfigMaps that are not among `objects`, by name and then key.
    """

    def __init__(self, objects, folder, existing=None):
        self.container = container_of(objects)
        self.folder = folder
        self._data = dict(existing or {})
        for secret in (each for each in objects if each["kind"] == "Secret"):
            self._data[secret["metadata"]["name"]] = secret_data(secret)

        volumes = {each["name"]: each for each in pod_template(objects)["spec"]["volumes"]}
        self._mounts = [mount["mountPath"] for mount in self.container["volumeMounts"]]
        for mount in self.container["volumeMounts"]:
            self._fill(folder / mount["mountPath"].lstrip("/"), volumes[mount["name"]])

        self.environment = {}
        for source in self.container.get("envFrom", []):
            self.environment |= self._data[source["secretRef"]["name"]]
        for variable in self.container["env"]:
            self.environment[variable["name"]] = self._value(variable)
        self.arguments = [self._moved(self._expanded(each)) for each in self.container["args"]]

    def _fill(self, place, volume):
        place.mkdir(parents=True, exist_ok=True)
        if source := volume.get("secret") or volume.get("configMap"):
            data = self._data[source.get("secretName") or source["name"]]
            for item in source.get("items") or [{"key": key, "path": key} for key in data]:
                (place / item["path"]).write_text(data[item["key"]])

    def _value(self, variable):
        if "value" in variable:
            return self._moved(self._expanded(variable["value"]))
        reference = variable["valueFrom"]["secretKeyRef"]
        return self._data[reference["name"]][reference["key"]]

    def _expanded(self, text):
        """`$$` is one dollar sign, and `$(NAME)` the value of a variable, if there is one."""

        def replacement(found):
            return "$" if found[0] == "$$" else self.environment.get(found[1], found[0])

        return re.sub(r"\$\$|\$\(([^)]*)\)", replacement, text)

    def _moved(self, text):
        """The root is read-only and holds no data, so every path must lie in a mount."""
        found = re.fullmatch(r"(--.*=)?(/.*)", text)
        if not found:
            return text
        assert any(f"{found[2]}/".startswith(f"{mount}/") for mount in self._mounts), text
        return f"{found[1] or ''}{self.folder}{found[2]}"
