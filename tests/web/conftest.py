from functools import cache

from streamlit.components.v2 import manifest_scanner

# Each AppTest would read the metadata of every installed package again.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)
