// What every part of a model may carry beside its meaning, so that a writer can give it back.

/** An XML element kept as it was read. */
export interface XmlElement {
  /** The local name. */
  name: string;
  namespace: string;
  prefix: string;
  attributes: XmlAttribute[];
  children: (XmlElement | string)[];
}

export interface XmlAttribute {
  name: string;
  /** Empty for an attribute with no prefix. */
  namespace: string;
  prefix: string;
  value: string;
}

export interface Element {
  id?: string;
  label?: string;
  description?: string;
  /** The children of `extensionElements`, less those that the model has fields for. */
  extensions?: XmlElement[];
  /** Attributes that the model has no field for, such as `camunda:inputVariable`. */
  attributes?: XmlAttribute[];
  /** Child elements that the model has no field for, such as text annotations and decision owners. */
  otherElements?: XmlElement[];
}

/** A named and perhaps typed value: a variable, a parameter or a column. */
export interface InformationItem extends Element {
  name: string;
  typeRef?: string;
  /** Nothing is reported when an optional input or argument is missing. */
  optional?: boolean;
}
