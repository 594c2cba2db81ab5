{{- /* RBAC cannot limit a verb to some pods, or to one field. This policy does. */}}
{{- $name := printf "%s-controller" .Release.Name }}
{{- $global := printf "%s-%s" .Release.Namespace $name }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $global }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods, nodes], operations: [UPDATE, DELETE]}
  matchConditions:
    - name: is-the-controller
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  variables:
    - {name: isPod, expression: "request.resource.resource == 'pods'"}
  validations:
    - message: Rackweave changes only the nodes that are, or were, labelled rackweave.io/host
      expression: >-
        variables.isPod || oldObject.metadata.?labels.orValue({}).exists(key, key.startsWith('rackweave.io/'))
    - message: Rackweave deletes only the pods of DaemonSets
      expression: >-
        request.operation != 'DELETE' ||
        oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'DaemonSet')
    - message: Rackweave only adds its own toleration to a pod that has no node
      expression: >-
        !variables.isPod || request.operation != 'UPDATE' || (
          !has(oldObject.spec.nodeName) &&
          object.spec.containers == oldObject.spec.containers &&
          object.spec.?initContainers == oldObject.spec.?initContainers &&
          object.metadata.?labels == oldObject.metadata.?labels &&
          object.metadata.?annotations == oldObject.metadata.?annotations &&
          object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
          object.spec.?tolerations.orValue([]).all(each,
            each in oldObject.spec.?tolerations.orValue([]) ||
            each.?key.orValue('') == 'rackweave.io/reserved'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $global }}
spec:
  policyName: {{ $global }}
  validationActions: [Deny]
