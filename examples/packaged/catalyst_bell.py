"""Compiles a quantum circuit with Catalyst, and prints its last MLIR."""
import pennylane as qml


@qml.qjit(target="mlir")
@qml.qnode(qml.device("null.qubit", wires=2))
def bell(angle: float):
    qml.RY(angle, wires=0)
    qml.CNOT(wires=[0, 1])
    return qml.expval(qml.PauliZ(1))


print(bell.mlir_opt)
